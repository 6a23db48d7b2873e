# Sourced by ./dev and .ci/run: installs what is missing, and puts it where CMake and the shell find it.

listed() { grep -v '^#' "external/$1"; }

apt_install() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ! command -v apt-get >/dev/null; then
    echo "dev: needs micromamba, mamba, conda or apt-get to install: ${missing[*]}" >&2
    exit 1
  fi
  [[ $(id -u) == 0 ]] || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >&2
}

conda_install() {
  local conda=$1 prefix=$PWD/external/.env headers_prefix=$PWD/external/.headers packages headers
  local create=(create --yes --quiet --override-channels --channel conda-forge)
  mapfile -t packages < <(listed conda.txt | grep -v ^spirv-headers)
  headers=$(listed conda.txt | grep ^spirv-headers)
  command -v cmake >/dev/null || packages+=(cmake)
  command -v ninja >/dev/null || packages+=(ninja)
  command -v make >/dev/null || packages+=(make)
  command -v "${CXX:-c++}" >/dev/null || packages+=(gxx)
  if [[ $(cat "$prefix/.installed" 2>/dev/null) != "${packages[*]} $headers" || ! -d $headers_prefix ]]; then
    echo "dev: installing dependencies from conda-forge into external/.env" >&2
    # Packages keep their own file dates, so Ninja would not notice new headers.
    rm -rf "$prefix" "$headers_prefix" build*/{CMakeCache.txt,build.ninja,.ninja_log}
    "$conda" "${create[@]}" --prefix "$prefix" "${packages[@]}" >&2
    "$conda" "${create[@]}" --prefix "$headers_prefix" --no-deps "$headers" >&2
    echo "${packages[*]} $headers" >"$prefix/.installed"
  fi
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix:$headers_prefix
}

install_dependencies() {
  local conda packages
  for conda in micromamba mamba conda; do
    if command -v "$conda" >/dev/null; then
      conda_install "$conda"
      return
    fi
  done
  mapfile -t packages < <(listed debian.txt)
  apt_install g++ cmake ninja-build "${packages[@]}"
}
