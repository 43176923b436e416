#!/bin/sh
# Stands in for a coding agent or a check: it does what the test has put in ~/acts.
act=${ACT:-$FLOWMCP_STAGE_KIND}
cat >"$HOME/prompt-$act"
echo "$act" >>"$HOME/performed"
# shellcheck source=/dev/null
. "$HOME/acts/$act"
