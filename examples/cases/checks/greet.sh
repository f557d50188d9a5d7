#!/bin/sh
[ "$(sh tools/greet.sh Ada)" = "Hello, Ada!" ]
