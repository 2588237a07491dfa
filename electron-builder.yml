# `npm run package` builds with this, after staging what is under release/resources.
appId: org.countersign.app
productName: Countersign
artifactName: countersign-${version}-${os}-${arch}.${ext}
publish: null
directories:
  buildResources: assets
  output: release
extraMetadata:
  main: dist/main/main.cjs

# dist/practice, with the stand-ins, is not among these.
files:
  - LICENSE
  - dist/{main,preload,renderer,cli,hook,git,report}/**
  - '!dist/*/.code-cache{,/**}'
  - '!node_modules/zod'
  - '!node_modules/**/prebuilds/!(${platform}-${arch}){,/**}'
  - '!node_modules/**/*.{c,cc,cpp,h,ts,mts,cts,map}'
# Every native module ships prebuilt for Node-API.
npmRebuild: false
# Unpacked files get no integrity check. The app loads only native binaries from there. The command line runs on the
# bundled Node, which cannot read the archive.
asar:
  smartUnpack: false
asarUnpack:
  - dist/{cli,hook,git}/**
  - '**/*.node'
extraResources:
  - from: release/resources
    to: .
electronLanguages: [en, en-GB, en-US]

electronFuses:
  runAsNode: false
  enableNodeOptionsEnvironmentVariable: false
  enableNodeCliInspectArguments: false
  grantFileProtocolExtraPrivileges: false
  enableCookieEncryption: true
  onlyLoadAppFromAsar: true
  enableEmbeddedAsarIntegrityValidation: true
  resetAdHocDarwinSignature: true

mac:
  target: [dmg]
  category: public.app-category.developer-tools
  hardenedRuntime: true
win:
  target: [nsis]
# No AppImage: it is mounted at a new path each time, and agents' configuration holds absolute paths.
linux:
  target: [deb, tar.gz]
  executableName: countersign-app
  category: Development
  maintainer: The Countersign authors
deb:
  # The first is electron-builder's default. The others are for `countersign run`.
  recommends: [libappindicator3-1, bubblewrap, socat, ripgrep]
