# The MQTT broker that `tockade gallery` installs and starts, unless it is given another.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mosquitto=2.0.20
