# Finds the command, preferring the one that was installed with this file.
find_program(
  ABIDSL_EXECUTABLE abidsl
  HINTS "${CMAKE_CURRENT_LIST_DIR}/../../../../../bin" # from lib/python3.N/site-packages/abidsl/cmake
        "${CMAKE_CURRENT_LIST_DIR}/../../../../Scripts" # from Lib/site-packages/abidsl/cmake
        "${CMAKE_CURRENT_LIST_DIR}/../../../bin" # from share/cmake/abidsl
        "${CMAKE_CURRENT_LIST_DIR}/../../../Scripts"
  DOC "The abidsl command"
  NO_CMAKE_FIND_ROOT_PATH)
