# Each source file is one helper program; docs/performance.md says how to run them.
file(GLOB programs CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS programs)
  get_filename_component(name ${source} NAME_WE)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE ordq_store)
endforeach()
set_target_properties(bench_kernel_rates PROPERTIES UNITY_BUILD OFF) # Highway includes it again.
