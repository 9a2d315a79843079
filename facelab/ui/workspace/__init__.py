"""One visitor's photos with their points and groups, and the long jobs that run on them."""
