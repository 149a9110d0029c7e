# Builds the programs that the tests of libbluejay.so run, with one folder under target/programs for each build:
#   system     with the machine's Open MPI, for the library that the launcher preloads
#   sanitized  the C cases, linked with a library of their own, under AddressSanitizer and UBSan
#   openmpi5   with the Open MPI 5 in .cache
#   mpich      with Debian's MPICH
#   mpich5     with the MPICH 5 in .cache
# and, under target/soak, what scripts/soak runs. A test asks for each file that it needs.

SYSTEM := target/programs/system
SANITIZED := target/programs/sanitized
OPENMPI5 := target/programs/openmpi5
MPICH := target/programs/mpich
MPICH5 := target/programs/mpich5
PRELOADED := $(SYSTEM) $(OPENMPI5) $(MPICH) $(MPICH5)
SOAK := target/soak

INSTALLATION := ../cli/target/bluejay

CASES := $(wildcard src/test/c/support/*.c src/test/c/cases/*.c)
SOAK_SHARED := $(filter-out %rank.c,$(wildcard src/test/c/support/*.c src/test/c/soak/*.c))
SOAK_JAVA := $(filter-out %Test.java,$(wildcard src/test/java/dev/bluejay/cluster/soak/*.java)) \
	src/test/java/dev/bluejay/cluster/harness/Commands.java
HEADERS := $(wildcard src/test/c/*/*.h) ../host-client/src/main/c/bluejay.h
C_SOURCES := $(CASES) $(wildcard src/test/c/*.c src/test/c/soak/*.c src/test/c/tools/*.c ../examples/*.c)
CXX_SOURCE := ../examples/plane_waves.cpp

LANGUAGE_FLAGS := -std=gnu11 -D_GNU_SOURCE= -Isrc/test/c/support -I../host-client/src/main/c -Wall -Wextra -Werror
C_FLAGS = $(LANGUAGE_FLAGS) -O2 -g -pthread $(SANITIZERS)
# Open MPI's own C++ bindings, which nothing uses, do not pass these warnings.
CXX_FLAGS := -std=c++17 -DOMPI_SKIP_MPICXX -Wall -Wextra -Werror
# mpif.h declares hundreds of parameters.
FORTRAN_FLAGS := -O2 -g -Wall -Wextra -Wno-unused-parameter -Werror

# conda-forge's wrappers would otherwise look for conda's compilers.
export OMPI_CC := $(CC)
export OMPI_FC := gfortran
export MPICH_CC := $(CC)
export MPICH_FC := gfortran
$(MPICH5)/%: export MPICH_FC := $(abspath ../.cache/mpich5/bin/gfortran)
MPI = $(1)
$(OPENMPI5)/%: MPI = $(abspath ../.cache/openmpi5/bin/$(1))
$(MPICH)/%: MPI = $(1).mpich
$(MPICH5)/%: MPI = $(abspath ../.cache/mpich5/bin/$(1)) -Wl,-rpath,$(abspath ../.cache/mpich5/lib)
# MPICH's mpif.h is not standard Fortran, its wrapper turns errors into warnings, and gcc takes its MPI_STATUSES_IGNORE
# for an empty array.
$(MPICH)/% $(MPICH5)/%: FORTRAN_FLAGS := -O2 -g -w
$(MPICH)/% $(MPICH5)/%: C_FLAGS += -Wno-stringop-overflow
$(SYSTEM)/%: MPIX = $(if $(findstring Open MPI 4.,$(shell mpicc --showme:version)),-DUSE_MPIX)
$(SANITIZED)/%: SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

MPI_INCLUDES = $(addprefix -isystem ,$(shell mpicc --showme:incdirs))
link_flags = $(shell PKG_CONFIG_PATH=$(abspath $(1))/lib/pkgconfig pkg-config --cflags --libs bluejay)

.PHONY: soak lint clean FORCE
.DELETE_ON_ERROR:

soak: $(SOAK)/rank $(SYSTEM)/auto-rank $(if $(shell command -v mpicc.mpich),$(MPICH)/auto-rank) $(SOAK)/compiled

$(PRELOADED) $(SANITIZED) $(SOAK):
	mkdir -p $@

$(PRELOADED:=/cases): %/cases: $(CASES) $(HEADERS) | %
	$(call MPI,mpicc) $(C_FLAGS) -o $@ $(CASES)

$(SANITIZED)/cases: $(CASES) src/test/c/sanitizers.c $(HEADERS) | $(SANITIZED)/lib/libbluejay.so
	mpicc $(C_FLAGS) -o $@ $(filter %.c,$^) $(call link_flags,$(SANITIZED))

$(SANITIZED)/lib/libbluejay.so: FORCE
	$(MAKE) -C ../host-client BUILD=$(abspath $(SANITIZED)) MPICCS=mpicc SANITIZE=1 all

%/transpose-c: ../examples/transpose.c | %
	$(call MPI,mpicc) -std=c11 -Wall -Wextra -Wpedantic -Werror -O2 -o $@ $<

$(SYSTEM)/overlap: ../examples/overlap.c | $(SYSTEM)
	mpicc -std=c11 -Wall -Wextra -Wpedantic -Werror -O2 -o $@ $<

%/transpose-fortran: ../examples/transpose.f90 | %
	$(call MPI,mpifort) -std=f2018 $(FORTRAN_FLAGS) -o $@ $<

$(SYSTEM)/transpose-c-linked: ../examples/transpose.c | $(SYSTEM)
	mpicc -o $@ $< $(call link_flags,$(INSTALLATION))

$(SYSTEM)/transpose-fortran-linked: ../examples/transpose.f90 | $(SYSTEM)
	mpifort -o $@ $< $(call link_flags,$(INSTALLATION))

$(SYSTEM)/libprofiler.so: src/test/c/tools/profiler.c | $(SYSTEM)
	mpicc $(C_FLAGS) -shared -fPIC -o $@ $<

%/mca_test.so: src/test/c/tools/component.c | %
	$(call MPI,mpicc) $(C_FLAGS) -shared -fPIC -o $@ $<

$(SYSTEM)/libpmpi-wait.so: src/test/c/tools/own_wait.c | $(SYSTEM)
	mpicc $(C_FLAGS) -DNAME=wait_in_pmpi -shared -fPIC -o $@ $<

$(SYSTEM)/libown-wait.so: src/test/c/tools/own_wait.c | $(SYSTEM)
	mpicc $(C_FLAGS) -shared -fPIC -o $@ $<

$(SYSTEM)/transpose-c-profiled: ../examples/transpose.c $(SYSTEM)/libprofiler.so
	mpicc -o $@ $< -L$(SYSTEM) -lprofiler -Wl,-rpath,'$$ORIGIN'

$(SYSTEM)/transpose-c-own-init: ../examples/transpose.c src/test/c/tools/profiler.c | $(SYSTEM)
	mpicc -o $@ $^

$(SYSTEM)/transpose-c-own-alltoall: ../examples/transpose.c src/test/c/tools/own_alltoall.c | $(SYSTEM)
	mpicc -o $@ $^

$(SYSTEM)/shimmed: src/test/c/tools/shim.c | $(SYSTEM)
	$(CC) $(C_FLAGS) -shared -fPIC -o $(@D)/libshim.so $<
	$(CC) $(C_FLAGS) -DPROGRAM -o $@ $< -L$(@D) -lshim -Wl,-rpath,'$$ORIGIN'

%/bindings-mpif: src/test/fortran/bindings.F90 | %
	$(call MPI,mpifort) $(FORTRAN_FLAGS) -o $@ $<

%/bindings-mpi: src/test/fortran/bindings.F90 | %
	$(call MPI,mpifort) $(FORTRAN_FLAGS) -DUSE_MPI -o $@ $<

%/bindings-mpi_f08: src/test/fortran/bindings.F90 | %
	$(call MPI,mpifort) $(FORTRAN_FLAGS) -DUSE_MPI_F08 -o $@ $<

%/collectives-mpif: src/test/fortran/collectives.F90 | %
	$(call MPI,mpifort) $(FORTRAN_FLAGS) $(MPIX) -o $@ $<

%/collectives-mpi: src/test/fortran/collectives.F90 | %
	$(call MPI,mpifort) $(FORTRAN_FLAGS) $(MPIX) -DUSE_MPI -o $@ $<

%/collectives-mpi_f08: src/test/fortran/collectives.F90 | %
	$(call MPI,mpifort) $(FORTRAN_FLAGS) $(MPIX) -DUSE_MPI_F08 -o $@ $<

$(SYSTEM)/fftw-transform: src/test/c/fftw_transform.c | $(SYSTEM)
	mpicc $(C_FLAGS) -o $@ $< -lfftw3_mpi -lfftw3 -lm

$(SYSTEM)/plane-waves: $(CXX_SOURCE) | $(SYSTEM)
	mpicxx $(CXX_FLAGS) -O2 -o $@ $< -lspfft

$(SOAK)/rank: src/test/c/soak/rank.c $(SOAK_SHARED) $(HEADERS) | $(SOAK)
	mpicc $(C_FLAGS) -DMAX_PEERS=128 -o $@ $(filter %.c,$^)

%/auto-rank: src/test/c/soak/auto_rank.c $(SOAK_SHARED) $(HEADERS) | %
	$(call MPI,mpicc) $(C_FLAGS) -DMAX_PEERS=128 -o $@ $(filter %.c,$^)

$(SOAK)/compiled: $(SOAK_JAVA) | $(SOAK)
	$(JAVA_HOME)/bin/javac -J-XX:TieredStopAtLevel=1 -proc:none -d $(SOAK)/classes -sourcepath src/test/java \
		-cp '$(INSTALLATION)/lib/*:$(INSTALLATION)/lib/mpi/*:$(SOAK)/HdrHistogram.jar' $^
	touch $@

# One file a run: clang-tidy 14 carries its model of va_list from one file into the next, and then reports falsely.
lint:
	clang-format --dry-run -Werror $(C_SOURCES) $(CXX_SOURCE) $(HEADERS)
	printf '%s\n' $(C_SOURCES) | xargs -P 2 -I{} clang-tidy --quiet {} -- $(LANGUAGE_FLAGS) -fno-caret-diagnostics \
		$(MPI_INCLUDES)
	clang-tidy --quiet $(CXX_SOURCE) -- $(CXX_FLAGS) -fno-caret-diagnostics $(MPI_INCLUDES)
	/usr/bin/python3 -m flake8 --max-line-length 120 src/test/python ../examples
	/usr/bin/python3 -m mypy --strict --cache-dir target/mypy ../examples/transpose.py

clean:
	$(RM) -r target/programs $(SOAK)
