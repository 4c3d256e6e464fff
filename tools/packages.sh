# shellcheck shell=bash
# Installs what the build needs. Sourced by tools/bazel, tools/lint and .ci/run.

weft_cache=${XDG_CACHE_HOME:-$HOME/.cache}/weft
# shellcheck disable=SC2034 # The scripts that source this use it.
weft_build_packages=(liburing-dev librapidcheck-dev libgtest-dev libgmock-dev libfmt-dev libcli11-dev
  libbenchmark-dev nlohmann-json3-dev systemtap-sdt-dev zlib1g-dev gdb redis-tools)
# shellcheck disable=SC2034 # Without it, the tests of the timeline's page are skipped.
weft_browser_package=chromium-headless-shell

# Installs those of the named Debian packages that are missing, or says how to.
need_debian_packages() {
  # Elsewhere the names mean nothing, and the compiler will name what it lacks.
  command -v dpkg-query >/dev/null || return 0
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    if ! sudo -n true 2>/dev/null; then
      echo "Weft needs packages that are not installed. Run:" >&2
      echo "  sudo apt-get update && sudo apt-get install -y ${missing[*]}" >&2
      exit 1
    fi
    as_root=(sudo -n)
  fi
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "${missing[@]}" >&2
}

conda_client() {
  type -P micromamba || type -P mamba || type -P conda
}

# Prints the prefix that holds a conda-forge package, such as bazel=7.7.1, installing it at first
# use. Fails where it is not installed and cannot be.
conda_prefix() {
  local prefix=$weft_cache/${1/=/-} client
  if [[ ! -e $prefix/.complete ]]; then
    client=$(conda_client) || return 1
    echo "Installing $1 in $prefix" >&2
    rm -rf "$prefix"
    "$client" create -qy -p "$prefix" --override-channels -c conda-forge "$1" >&2 || return 1
    touch "$prefix/.complete"
  fi
  echo "$prefix"
}
