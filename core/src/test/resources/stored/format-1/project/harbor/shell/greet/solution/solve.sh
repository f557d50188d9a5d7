#!/bin/sh
echo hello >greeting
