#!/bin/bash
# Compares ffmpeg's transpose_vulkan on wavestep with its plain transpose, at wave32 and wave64.
#
#   micromamba create -y -p PREFIX -c conda-forge 'ffmpeg=9'
#   tests/outside/ffmpeg.sh PREFIX/bin/ffmpeg
#
# WAVESTEP_BUILD is the build directory. It fails if a result differs or a kernel is at fault.
set -euo pipefail

ffmpeg=("${1:?usage: ffmpeg.sh FFMPEG}" -nostdin -v error)
build=${WAVESTEP_BUILD:-$(dirname "$(realpath "$0")")/../../build}
input=(-f lavfi -i testsrc2=s=64x64:d=0.12)

status=0
for format in rgba yuv420p nv12; do
    expected=$("${ffmpeg[@]}" "${input[@]}" -vf "format=$format,transpose" -f md5 -)
    for wave in 32 64; do
        if actual=$("$build/wavestep" exec --wave "$wave" -- "${ffmpeg[@]}" -init_hw_device vulkan=v \
            -filter_hw_device v "${input[@]}" \
            -vf "format=$format,hwupload,transpose_vulkan,hwdownload,format=$format" -f md5 -) &&
            [ "$actual" = "$expected" ]; then
            echo "pass  $format wave$wave"
        else
            echo "FAIL  $format wave$wave"
            status=1
        fi
    done
done
exit "$status"
