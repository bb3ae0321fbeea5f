#!/bin/bash
# Compares ggml's Vulkan back end on wavestep with its CPU back end, at wave32 and wave64.
#
#   micromamba create -y -p PREFIX -c conda-forge 'llama.cpp=9222=cpu_mkl*'
#   tests/outside/ggml.sh PREFIX [CASE...]
#
# WAVESTEP_BUILD is the build directory, and EXEC_FLAGS holds further flags for `wavestep exec`.
# It fails if a result differs or a kernel is at fault.
set -euo pipefail

prefix=$(realpath "${1:?usage: ggml.sh PREFIX [CASE...]}")
shift
here=$(dirname "$(realpath "$0")")
build=${WAVESTEP_BUILD:-$here/../../build}
read -ra flags <<<"${EXEC_FLAGS:-}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

"${CC:-cc}" -O1 -I"$prefix/include" "$here/ggml_ops.c" -L"$prefix/lib" -Wl,-rpath,"$prefix/lib" \
    -lggml-vulkan -lggml-cpu -lggml-base -lm -o "$scratch/ggml_ops"

status=0
for wave in 32 64; do
    echo "== wave$wave"
    # With the markers on, ggml names its pipelines.
    GGML_VK_DEBUG_MARKERS=1 "$build/wavestep" exec --wave "$wave" "${flags[@]}" -- "$scratch/ggml_ops" "$@" || status=$?
done
exit "$status"
