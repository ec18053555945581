#!/bin/sh
# Written by `tabwire install --opener`. It shows a URL on the browser's machine.
exec TABWIRE open -- "$@"
