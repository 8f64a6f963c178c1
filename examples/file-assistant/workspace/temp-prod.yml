# Live settings. "temp" is short for the temperature service.
replicas: 12
region: eu-north
