# shellcheck shell=bash disable=SC2034
# The Debian packages that ParaConv needs, and a function that installs the missing ones.

CORE_PACKAGES=(build-essential cmake ninja-build pkg-config python3-pip python3-pycparser)

# paraview-dev does not depend on what its own CMake files look for.
PARAVIEW_PACKAGES=(
  paraview paraview-dev python3-paraview python3-dev python3-scipy libopenmpi-dev openmpi-bin
  xvfb xauth libgl1-mesa-dri libhdf5-openmpi-dev libhdf5-dev libboost-dev libexpat1-dev
  libavcodec-dev libavformat-dev libavutil-dev libswscale-dev libfreetype-dev libgdal-dev
  libgl2ps-dev libglew-dev libjpeg-dev liblz4-dev liblzma-dev libnetcdf-dev libpng-dev
  libtheora-dev libtiff-dev libdouble-conversion-dev libutfcpp-dev libprotobuf-dev
  protobuf-compiler
)
if grep -qs '^12\.' /etc/debian_version; then
  PARAVIEW_PACKAGES+=(
    qtbase5-dev qttools5-dev libqt5svg5-dev libqt5x11extras5-dev libqt5opengl5-dev
    qtxmlpatterns5-dev-tools
  )
else
  PARAVIEW_PACKAGES+=(qt6-base-dev qt6-tools-dev qt6-svg-dev qt6-5compat-dev libgmsh-dev xsltproc)
fi

TEST_PACKAGES=(git file locales libegl-dev libgl-dev python3-skimage python3-venv)
LINT_PACKAGES=(clang-format clang-tidy shellcheck python3-venv)

install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so no package is installed. On Debian they are: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq || echo "Some package lists could not be updated." >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}"
}
