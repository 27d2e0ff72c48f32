"""Child processes for native code that cannot be stopped from within. They can be killed, and never outlive us."""

from toolkit._children.processes import Hosted, Program, end_idle_host, remove_at_exit

__all__ = ["Hosted", "Program", "end_idle_host", "remove_at_exit"]
