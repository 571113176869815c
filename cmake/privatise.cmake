# Run with -P on the finished archive. The linker keeps one copy of each inline function and template
# instance in a program, and a caller's Eigen or std::sort may have been compiled with other flags.
# Under names of their own, the library's copies are the ones that it runs. Type names stay shared,
# so that exceptions are caught, and so do iterata's own templates, which other code links to.
execute_process(COMMAND ${NM} --portability --defined-only ${ARCHIVE}
  OUTPUT_VARIABLE listing COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "\n_Z[^ \n]+ [WVun]" names "${listing}")
list(TRANSFORM names REPLACE "\n([^ ]+) ." "\\1 \\1.iterata")
list(FILTER names EXCLUDE REGEX "^_Z(T[IS]|NK?7iterata)")
list(REMOVE_DUPLICATES names)
list(JOIN names "\n" names)
file(WRITE ${ARCHIVE}.names "${names}\n")
execute_process(COMMAND ${OBJCOPY} --redefine-syms=${ARCHIVE}.names ${ARCHIVE}
  COMMAND_ERROR_IS_FATAL ANY)
