"""What code checks of a query and of a program."""
