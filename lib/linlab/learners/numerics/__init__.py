"""Linear algebra and kernels that several learners share."""
