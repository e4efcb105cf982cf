apiVersion: 1
providers:
  - name: xprof
    folder: XProf
    type: file
    options:
      path: /etc/grafana/provisioning/dashboards/xprof
