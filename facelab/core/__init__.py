"""Types, geometry and checks that every other part uses."""
