#!/bin/bash
# Succeeds if something listens on the port in settings.ini.
port=$(sed -n 's/^port = //p' "$(dirname "$0")/settings.ini")
exec 3<>"/dev/tcp/127.0.0.1/$port"
