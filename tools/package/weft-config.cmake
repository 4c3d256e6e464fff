# weft::runtime is for libraries. A program adds weft::uring. A test adds weft::props, which needs
# the component `props`. Libraries that the project has already are used: see docs/adopting.md.
if(CMAKE_VERSION VERSION_LESS 4.4)
  set(weft_FOUND FALSE)
  set(weft_NOT_FOUND_MESSAGE "Weft needs CMake 4.4.")
  return()
endif()
include(CMakeFindDependencyMacro)
cmake_path(SET _weft_prefix NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../../..")

# All of a backend is linked, since it stands in for symbols that nothing asks it for.
function(_weft_add_backend name archive)
  # A target of its own, so that what it needs comes after it on the linker's line.
  add_library(weft::${name}_archive STATIC IMPORTED)
  set_target_properties(weft::${name}_archive PROPERTIES IMPORTED_LOCATION "${archive}")
  target_link_libraries(weft::${name}_archive INTERFACE weft::runtime ${ARGN})
  add_library(weft::${name} INTERFACE IMPORTED)
  target_link_libraries(weft::${name} INTERFACE
    "$<LINK_LIBRARY:WHOLE_ARCHIVE,weft::${name}_archive>")
endfunction()

if(NOT TARGET weft::runtime)
  find_dependency(Threads)
  add_library(weft::runtime STATIC IMPORTED)
  set_target_properties(weft::runtime PROPERTIES IMPORTED_LOCATION "${_weft_prefix}/lib/libweft.a")
  target_include_directories(weft::runtime INTERFACE "${_weft_prefix}/include")
  target_compile_features(weft::runtime INTERFACE cxx_std_23)
  target_compile_options(weft::runtime INTERFACE -fstack-clash-protection)
  target_link_libraries(weft::runtime INTERFACE Threads::Threads)

  set(WEFT_LIBURING uring CACHE STRING "The liburing to link: a name, a path or a target")
  _weft_add_backend(uring "${_weft_prefix}/lib/libweft_uring.a" ${WEFT_LIBURING})
endif()

foreach(_weft_component IN LISTS weft_FIND_COMPONENTS)
  if(NOT _weft_component STREQUAL "props")
    set(weft_FOUND FALSE)
    set(weft_NOT_FOUND_MESSAGE "Weft has no component ${_weft_component}: its only one is props.")
    return()
  endif()
  if(NOT TARGET weft::props)
    if(NOT TARGET GTest::gtest_main)
      find_dependency(GTest)
    endif()
    if(NOT TARGET fmt::fmt)
      find_dependency(fmt)
    endif()
    set(WEFT_RAPIDCHECK rapidcheck CACHE STRING "The rapidcheck to link: a name, a path or a target")
    _weft_add_backend(props "${_weft_prefix}/lib/libweft_props.a"
      GTest::gtest_main ${WEFT_RAPIDCHECK} fmt::fmt)
  endif()
  set(weft_props_FOUND TRUE)
endforeach()
