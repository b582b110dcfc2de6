/* jit/steps.h: work on the elements of two arrays that the worker writes in line.
 *
 * A step is a JOB_CALL_LEAF whose .detail is one of these. Its operands are an array and an index, another array and an
 * index, and a count; .shift is an element's. The arrays are not null, and both runs lie inside them. A step may read
 * a vector past their ends, which the heap's mapping allows. It marks no card. */
#pragma once

enum job_step {
    STEP_NONE,      /* a call of an intrinsic */
    STEP_MOVE,      /* to the first run from the second, which may overlap it */
    STEP_MOVE_MANY, /* the same, where few elements would be rare */
    STEP_FILL_NEW,  /* the same, where the first is the whole of a new array, whose padding may be written too */
    STEP_MISMATCH, /* of bytes: how many are equal before the first that differs. Count or more, unsigned, if all are */
};
