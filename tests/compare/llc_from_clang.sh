#!/usr/bin/env bash
# Stands in for llc, which the newest clang's package lacks. The first argument is that clang.
clang=$1
shift
output=-S
flags=()
for argument in "$@"; do
  case $argument in
    --version) exec echo "LLVM version $("$clang" -dumpversion)" ;;
    -o | - | -mcpu= | -mattr= | -filetype=asm) ;;
    -filetype=obj) output=-emit-obj ;;
    -mtriple=*) flags+=(-triple "${argument#*=}") ;;
    -mcpu=*) flags+=(-target-cpu "${argument#*=}") ;;
    -mattr=*) flags+=(-target-feature "${argument#*=}") ;;
    -O?) flags+=("$argument") ;;
    *) flags+=(-mllvm "$argument") ;;
  esac
done
exec "$clang" -cc1 -disable-llvm-passes -Wno-override-module "$output" "${flags[@]}" -x ir - -o -
