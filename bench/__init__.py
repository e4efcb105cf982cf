"""Times whole cold processes beside xprof-rs and XProf. Run it as `./dev bench`."""
