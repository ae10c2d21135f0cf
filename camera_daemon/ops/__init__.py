"""What installers do to a sensor: configure, calibrate, check and report."""
