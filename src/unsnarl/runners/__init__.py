"""Ways to drive the analyses: over a whole input, on any number of cores, or from a live feed."""

#: Read when they load by torch and scikit-learn, Intel's and Apple's BLAS, and tokenizers.
THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "RAYON_NUM_THREADS",
)
