pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
find_program(PYTHON python3 REQUIRED)

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE libtorchdig PkgConfig::CMOCKA)
  add_test(NAME unit/${name} COMMAND ${name})
endforeach()

file(GLOB end_to_end_tests CONFIGURE_DEPENDS e2e/test_*.py)
foreach(script ${end_to_end_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME e2e/${name} COMMAND ${PYTHON} -B -m unittest ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/e2e)
  set_tests_properties(e2e/${name} PROPERTIES ENVIRONMENT
                       "TORCHDIG=$<TARGET_FILE:torchdig>;TORCHDIG_SANITIZE=${TORCHDIG_SANITIZE}")
endforeach()
