"""Paired comparison, the gate's rules, ledgers and broken-feed checks. It knows no task."""
