"""The supervised SVM beneath every method: kernels, SMO on a Gram matrix, and large tables."""
