"""Random operations on real function binaries while everything around them fails.

`world` is what all workers share. `worker` holds one set of instances and their
proxies. `operations` is the table to add to, and `rounds` runs it.
"""
