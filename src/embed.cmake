# Turns the files in FILES into td_embedded_NAME, in embedded.c and embedded.h under OUT.
set(header "#include \"base/str.h\"\n\n")
set(source "#include \"embedded.h\"\n")
foreach(path ${FILES})
  get_filename_component(name ${path} NAME_WE)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND header "extern const td_str td_embedded_${name};\n")
  string(APPEND source "static const unsigned char ${name}[] = {${bytes}};\n"
         "const td_str td_embedded_${name} = {(const char *)${name}, sizeof ${name}};\n")
endforeach()
file(WRITE ${OUT}/embedded.h "${header}")
file(WRITE ${OUT}/embedded.c "${source}")
