"""The routes, a file for each part of the API. They check who may see what, and call the libraries."""
