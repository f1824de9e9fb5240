"""The other S³VMs that the thesis spells out: label switching, quasi-Newton, and branch and bound."""
