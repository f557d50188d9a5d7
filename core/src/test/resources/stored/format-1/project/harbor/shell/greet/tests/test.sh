#!/bin/sh
grep -q hello greeting && echo 1 >/logs/verifier/reward.txt
