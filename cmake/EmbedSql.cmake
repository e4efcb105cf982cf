function(xprof_embed_sql source)
endfunction()
