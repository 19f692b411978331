#!/usr/bin/env bash
# Rewrites cuda.lock: the wheels that the extra `gpu` adds to the locked TensorFlow.
# An override of `tensorflow` drops that extra, so installs that use overrides name this file.
set -euo pipefail
cd "$(dirname "$0")"

# cuDNN 9.11 dropped the P100 and V100: github.com/conda-forge/cudnn-feedstock/issues/124
pins=$(
  printf '%s\n' "tensorflow[and-cuda]" "nvidia-cudnn-cu12<9.11" |
    "${UV:-uv}" pip compile - --quiet --no-config --no-annotate --constraints ../requirements.lock \
      --python-version 3.11 --python-platform x86_64-manylinux_2_36 |
    grep '^nvidia-'
)
printf '# Written by lock-cuda.sh.\n%s\n' "$pins" >cuda.lock
