apiVersion: 1
datasources:
  - name: XProf export
    uid: xprof
    type: frser-sqlite-datasource
    access: proxy
    jsonData:
      # A file that `xprof-sql export` wrote.
      path: /var/lib/xprof/history.db
      pathPrefix: "file:"
      # A query waits while an export adds a run.
      pathOptions: mode=ro&_pragma=busy_timeout(30000)
      attachLimit: 0
