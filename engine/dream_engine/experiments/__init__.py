"""The paper on trial: `table` runs one of `claims` on some `material`, and gives a `result`."""
