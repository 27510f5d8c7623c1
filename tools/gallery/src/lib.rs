//! Watches and commands many exhibits through an MQTT broker.
