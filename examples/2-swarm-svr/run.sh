#!/usr/bin/env bash
# A swarm-tuned SVR against three rivals, on 26 simulated extrusions of 7005. README.md explains each step.
source "$(dirname "$0")/../steps.sh"

swarm="--model svr --optimizer pso --population $(budget 30 8) --iterations $(budget 100 5)"

lab table extrusion extrusions.csv
step swarm tune study.toml $swarm --outer-cv loo
step svr compare study.toml $swarm --inner-cv loo -o svr.csv
step rivals compare study.toml --model pls,mlp,pls-mlp $(budget "" "--set epochs=20") -o rivals.csv
step default compare study.toml --model auto --cv "$(budget loo 3)" -o default.csv
