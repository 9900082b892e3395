"""CFD files to a store that training reads. Imports nothing of `abupt`."""
