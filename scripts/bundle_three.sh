#!/bin/sh
# Make core/review/page/three.js from the parts of three.js that the review page uses. Needs Node.js.
set -eu
page=$(cd "$(dirname "$0")/../core/review/page" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
npm install --silent --no-audit --no-fund three@0.188.0 esbuild@0.25.0
used=$(grep -o 'THREE\.[A-Za-z0-9]*' "$page/review.js" | cut -d. -f2 | sort -u | grep -v OrbitControls | paste -sd,)
echo "export {$used} from 'three'; export {OrbitControls} from 'three/addons/controls/OrbitControls.js';" >entry.js
npx esbuild entry.js --bundle --minify --global-name=THREE --legal-comments=none --outfile="$page/three.js" \
    --banner:js='/* three.js 0.188.0. Copyright three.js authors. MIT licence. */'
cp node_modules/three/LICENSE "$page/three.LICENSE.txt"
