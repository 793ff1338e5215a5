# CPack runs this on the staged files. Debian's zsh does not look in /usr/share/zsh/site-functions.
if(CPACK_GENERATOR STREQUAL DEB)
  set(zsh ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX}/share/zsh)
  file(RENAME ${zsh}/site-functions ${zsh}/vendor-completions)
endif()
