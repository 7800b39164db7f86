#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/.."
umask 022 # students' code runs as another user, who must be able to read the libraries
export DEBIAN_FRONTEND=noninteractive PIP_NO_CACHE_DIR=1

apt-get update
if grep -q '^ID=ubuntu' /etc/os-release; then
    # Ubuntu 22.04's own python3.11 is a release candidate.
    apt-get install -y software-properties-common
    add-apt-repository -y ppa:deadsnakes/ppa
fi
apt-get install -y python3.11 python3.11-venv libseccomp2

python3.11 -m venv environment
environment/bin/python -m pip install torch --no-deps --constraint source/requirements.txt \
    --index-url "${TORCH_INDEX:-https://download.pytorch.org/whl/cpu}"
environment/bin/python -m pip install --requirement source/requirements.txt

# The code holds no secret, and an answer may import coursekit.
cp -R source/code .
chmod -R a+rX,go-w code
chmod a+x .
chmod go= source
