/* The parts that lean on Open MPI itself, in a process that is a world of its own. */
#include "base.h"
#include "check.h"
#include "hostmpi/hostmpi.h"
#include "offload/datatype.h"
#include "offload/error_code.h"

/* Open MPI leaks at exit, and so would fail this test under AddressSanitizer. */
const char *__asan_default_options(void)
{
    return "detect_leaks=0";
}

static MPI_Datatype made;

/* Of the type that the call in the argument has made. */
static bool is_contiguous(int count, int status)
{
    struct bj_datatype type;
    CHECK(status == MPI_SUCCESS && MPI_Type_commit(&made) == MPI_SUCCESS && bj_datatype_describe(made, &type));
    struct bj_datatype again;
    CHECK(bj_datatype_describe(made, &again) && again.dense == type.dense);
    MPI_Type_free(&made);
    return bj_datatype_is_contiguous(&type, count);
}

static void knows_padding_in_predefined_types(void)
{
    struct bj_datatype type;
    CHECK(bj_datatype_describe(MPI_DOUBLE, &type) && bj_datatype_is_contiguous(&type, 9));
    CHECK(bj_datatype_describe(MPI_DOUBLE_INT, &type) && type.bytes == 12);
    CHECK(bj_datatype_is_contiguous(&type, 1) && !bj_datatype_is_contiguous(&type, 2));
    CHECK(bj_datatype_describe(MPI_SHORT_INT, &type) && !bj_datatype_is_contiguous(&type, 1));
}

static void sees_through_derived_types_that_are_plain_bytes(void)
{
    CHECK(is_contiguous(3, MPI_Type_contiguous(4, MPI_INT, &made)));
    CHECK(is_contiguous(3, MPI_Type_dup(MPI_INT, &made)));
    CHECK(is_contiguous(3, MPI_Type_vector(4, 2, 2, MPI_INT, &made)));
    CHECK(is_contiguous(3, MPI_Type_indexed(3, (int[]){2, 0, 1}, (int[]){5, 0, 7}, MPI_INT, &made)));
    CHECK(is_contiguous(3, MPI_Type_create_hindexed_block(2, 1, (MPI_Aint[]){-4, 0}, MPI_INT, &made)));
    CHECK(is_contiguous(
        3, MPI_Type_create_struct(2, (int[]){1, 2}, (MPI_Aint[]){0, 8}, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &made)));
    CHECK(is_contiguous(
        1, MPI_Type_create_subarray(2, (int[]){4, 4}, (int[]){2, 4}, (int[]){1, 0}, MPI_ORDER_C, MPI_INT, &made)));
}

static void sees_gaps(void)
{
    CHECK(!is_contiguous(1, MPI_Type_vector(4, 1, 2, MPI_INT, &made)));
    CHECK(!is_contiguous(2, MPI_Type_create_resized(MPI_INT, 0, 8, &made)));
    CHECK(!is_contiguous(
        1, MPI_Type_create_subarray(2, (int[]){4, 4}, (int[]){4, 2}, (int[]){0, 1}, MPI_ORDER_C, MPI_INT, &made)));
}

static void sees_permutations_in_types_with_no_gap(void)
{
    CHECK(!is_contiguous(1, MPI_Type_create_indexed_block(4, 1, (int[]){0, 2, 1, 3}, MPI_INT, &made)));
    CHECK(!is_contiguous(1, MPI_Type_create_indexed_block(3, 1, (int[]){0, 0, 2}, MPI_INT, &made)));
    CHECK(!is_contiguous(1, MPI_Type_create_hvector(3, 1, -4, MPI_INT, &made)));
    MPI_Datatype column = NULL;
    MPI_Datatype narrow_column = NULL;
    MPI_Datatype transpose = NULL;
    MPI_Type_vector(3, 1, 3, MPI_INT, &column);
    MPI_Type_create_resized(column, 0, sizeof(int), &narrow_column);
    MPI_Type_contiguous(3, narrow_column, &transpose);
    CHECK(!is_contiguous(1, MPI_Type_dup(transpose, &made)));
    MPI_Type_free(&transpose);
    MPI_Type_free(&narrow_column);
    MPI_Type_free(&column);
}

static void refuses_null_and_uncommitted_types(void)
{
    struct bj_datatype type;
    CHECK(!bj_datatype_describe(MPI_DATATYPE_NULL, &type) && !bj_datatype_describe(NULL, &type));
    MPI_Type_vector(4, 1, 2, MPI_INT, &made);
    CHECK(!bj_datatype_describe(made, &type));
    MPI_Type_commit(&made);
    CHECK(bj_datatype_describe(made, &type));
    MPI_Type_free(&made);
}

static void gives_causes_a_class_and_a_bounded_number_of_codes(void)
{
    int first = 0;
    for (int i = 0; i < 1000; i++) {
        struct bj_fault fault;
        bj_fault_set(&fault, BJ_FAULT_SIZES_DISAGREE, "cause %d %400s", i, "is long");
        int code = bj_error_code(BLUEJAY_ALLTOALL, &fault);
        first = i == 0 ? code : first;
        char string[MPI_MAX_ERROR_STRING];
        int length = 0;
        int class = 0;
        MPI_Error_string(code, string, &length);
        MPI_Error_class(code, &class);
        CHECK(class == MPI_ERR_TRUNCATE && strncmp(string + strlen("bluejay: "), fault.cause, 100) == 0);
        CHECK(bj_error_code(BLUEJAY_ALLTOALL, &fault) == code && code - first < 100);
    }
}

int main(void)
{
    setenv("OMPI_MCA_ess_singleton_isolated", "1", 1);
    setenv("OMPI_MCA_pml", "ob1", 1);
    setenv("OMPI_MCA_btl", "self", 1);
    setenv("OMPI_MCA_oob_tcp_if_include", "lo", 1);
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    CHECK(bj_hostmpi_load() == NULL);
    CHECK(bj_mpi.comm_world == MPI_COMM_WORLD);
    bj_mpi.private_self = MPI_COMM_SELF;
    bj_datatype_start();
    knows_padding_in_predefined_types();
    sees_through_derived_types_that_are_plain_bytes();
    sees_gaps();
    sees_permutations_in_types_with_no_gap();
    refuses_null_and_uncommitted_types();
    gives_causes_a_class_and_a_bounded_number_of_codes();
    return MPI_Finalize();
}
