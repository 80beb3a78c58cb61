#!/usr/bin/env bash
# Composition ranges for four properties, from twelve simulated Ti-V-Cr alloys. README.md explains each step.
source "$(dirname "$0")/../steps.sh"

svr="--model svr --scaling min-max"
default=$(budget "" "--model gp")

lab table titanium alloys.csv

step eleven fit study.toml $svr --exclude 13 -o eleven.jominy
sed -n '1p;13p' alloys.csv >twelfth.csv
step twelfth predict eleven.jominy twelfth.csv -o predicted.csv
step svr compare study.toml $svr -o svr.csv
step svr-best optimize study.toml $svr
step svr-window window study.toml $svr

step default compare study.toml --model auto -o default.csv
step default-best optimize study.toml $default
step default-window window study.toml $default -o confirm.csv
lab fill tensile confirm.csv
