#!/usr/bin/env bash
# A swarm-tuned SVR against three rivals, on 26 simulated extrusions of 7005. README.md explains each step.
source "$(dirname "$0")/../steps.sh"

particles=$(budget 30 8)
iterations=$(budget 100 5)

lab table extrusion extrusions.csv
step swarm tune study.toml --model svr --optimizer pso --population $particles --iterations $iterations --outer-cv loo
step models compare study.toml --model "pls,mlp,pls-mlp$(budget ,auto "")" $(budget "" "--set epochs=20") \
  --variant "svr=svr optimizer=pso population=$particles iterations=$iterations inner_cv=loo" -o models.csv
