#!/usr/bin/env bash
# Times whole processes, as a build runs them. Each figure is the median elapsed time of three rounds.
#   processes.sh modules PROGRAM PATH...     against spirv-opt and spirv-val
#   processes.sh sources PROGRAM [FOLDER]    against glslang, spirv-opt and spirv-val, and against glslc
set -euo pipefail
export LC_ALL=C
kind=$1 program=$2
shift 2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/in"
cores=$(getconf _NPROCESSORS_ONLN)

seconds() {
  local start
  for _ in 1 2 3; do
    rm -rf "$work/out" && mkdir "$work/out"
    start=$EPOCHREALTIME
    (cd "$work/out" && "$@") >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }
    awk "BEGIN { print $EPOCHREALTIME - $start }"
  done | sort -g | sed -n 2p
}

# Runs a script for each input, which it finds as "../in/$0".
for_each() { find "$work/in" -type f -printf '%f\0' | xargs -0 -n 1 -P "$1" sh -c "$2"; }

row() { awk -v name="$1" "BEGIN { printf \"%-58s %8.3f s %8.3f s %6.1fx\n\", name, $2, $3, $2 / $3 }"; }

heading() { printf '\n%-58s %10s %10s\n' "$(find "$work/in" -type f | wc -l) files on $cores cores" theirs ours; }

compare_modules() {
  local file paths=() count=0 theirs ours
  for file in "$@"; do [[ $file == --* ]] || paths+=("$file"); done
  while IFS= read -r -d '' file; do
    cp "$file" "$work/in/$((count++)).spv"
  done < <(find "${paths[@]}" -name '*.spv' -type f -print0)
  local optimize='-O --skip-block-layout "../in/$0" -o "$0"'
  heading
  theirs=$(seconds for_each "$cores" "spirv-opt $optimize && exec spirv-val --skip-block-layout \"\$0\"")
  ours=$(seconds "$program" ../in --out-dir .)
  row 'spirv-opt and spirv-val for each, against one batch' "$theirs" "$ours"
  theirs=$(seconds for_each 1 "exec spirv-opt $optimize")
  ours=$(seconds for_each 1 "exec '$program' $optimize")
  row 'one process for each, on one core' "$theirs" "$ours"
}

write_variants() {
  local source switches variant bit
  source=$(dirname "${BASH_SOURCE[0]}")/../../shaders/uber/material.frag
  mapfile -t switches < <(sed -n 's/^layout(constant_id.* int \([A-Z_]*\) .*/\1/p' "$source")
  for ((variant = 0; variant < 1 << ${#switches[@]}; variant++)); do
    {
      echo '#version 460'
      for bit in "${!switches[@]}"; do echo "#define ${switches[bit]} $((variant >> bit & 1))"; done
      grep -v '^#version' "$source"
    } >"$work/in/$variant.frag"
  done
}

# A folder's shaders must have no includes, since they are copied.
compare_sources() {
  local file count=0 glslang theirs ours target=--target-env=vulkan1.3
  glslang=$(command -v glslang || command -v glslangValidator)
  if (($#)); then
    while IFS= read -r -d '' file; do
      cp "$file" "$work/in/$((count++)).${file##*.}"
    done < <(find "$1" -regextype egrep -regex '.*\.(vert|tesc|tese|geom|frag|comp|task|mesh)' -type f -print0)
  else
    write_variants
  fi
  heading
  ours=$(seconds "$program" $target ../in --out-dir .)
  theirs=$(seconds for_each "$cores" "'$glslang' -V ${target/=/ } \"../in/\$0\" -o \"\$0.spv\" &&
    spirv-opt -O \"\$0.spv\" -o \"\$0.spv\" && exec spirv-val ${target/=/ } --skip-block-layout \"\$0.spv\"")
  row 'glslang, spirv-opt and spirv-val for each, against one batch' "$theirs" "$ours"
  theirs=$(seconds glslc -O -c $target "$work"/in/*)
  row 'one glslc -O -c, against one batch' "$theirs" "$ours"
}

"compare_$kind" "$@"
