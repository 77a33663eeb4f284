#!/bin/sh
# Prints the C source that holds the given migrations, in order.
set -eu
echo '#include "store/migrations.h"'
echo 'const char *const migrations[] = {'
for file; do
    echo '(const char[]){'
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo '0},'
done
echo '};'
echo "const int migration_count = $#;"
