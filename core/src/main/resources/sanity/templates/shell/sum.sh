#!/bin/sh
echo "not implemented"
