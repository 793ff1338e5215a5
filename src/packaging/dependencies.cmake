# Finds the libraries as PkgConfig::DEPS, or names in one message all that has to be installed.
set(modules         libarchive       zlib       libcjson      libelf                nettle)
set(headers         archive.h        zlib.h     cjson/cJSON.h libelf.h              nettle/sha2.h)
set(debian_packages libarchive-dev   zlib1g-dev libcjson-dev  libelf-dev            nettle-dev)
set(fedora_packages libarchive-devel zlib-devel cjson-devel   elfutils-libelf-devel nettle-devel)

find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  set(missing " pkg-config")
  set(from_apt " pkg-config")
  set(from_dnf " pkgconf-pkg-config")
endif()

foreach(module header debian fedora IN ZIP_LISTS modules headers debian_packages fedora_packages)
  if(PKG_CONFIG_FOUND)
    pkg_check_modules(has_${module} QUIET ${module})
  else()
    find_file(header_of_${module} ${header})
  endif()
  if(NOT has_${module}_FOUND AND (PKG_CONFIG_FOUND OR NOT header_of_${module}))
    string(APPEND missing " ${module}")
    string(APPEND from_apt " ${debian}")
    string(APPEND from_dnf " ${fedora}")
  endif()
endforeach()

if(missing)
  message(FATAL_ERROR
    " torchdig cannot be built without these development packages:${missing}\n"
    "   Debian, Ubuntu:  sudo apt-get install${from_apt}\n"
    "   Fedora, RHEL:    sudo dnf install${from_dnf}\n"
    " A ready-made wheel or portable archive needs none of them: see docs/install.md.")
endif()
pkg_check_modules(DEPS REQUIRED IMPORTED_TARGET ${modules})
