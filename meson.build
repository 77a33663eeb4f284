project('vsel', 'c',
  version: '0.1.0',
  meson_version: '>= 1.0',
  default_options: [
    'c_std=gnu11', 'warning_level=2',
    'optimization=3', 'debug=true', 'b_lto=true',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments('-D_GNU_SOURCE', '-fopenmp-simd', '-fno-trapping-math', '-fno-math-errno',
  language: 'c')
if cc.get_id() == 'clang'
  # It cannot vectorise under the sanitizers, and says so.
  add_project_arguments('-Wno-pass-failed', language: 'c')
endif
if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'c')
endif
strict = [
  '-Wconversion', '-Wshadow', '-Wvla', '-Wundef', '-Wformat=2', '-Wwrite-strings',
  '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wimplicit-fallthrough',
]
# Whole-number constants are enums here, and are used with floats too.
strict += cc.get_supported_arguments('-Wno-enum-float-conversion')

glib = dependency('glib-2.0', version: '>= 2.74', include_type: 'system')
if get_option('b_sanitize') == 'thread'
  glib = declare_dependency(dependencies: glib,
    link_with: shared_library('glib_sync', 'tests/glib_sync.c', c_args: strict, dependencies: glib))
endif
protobuf = dependency('libprotobuf-c')
uv = dependency('libuv', version: '>= 1.44')
yaml = dependency('yaml-0.1')
sqlite = dependency('sqlite3', version: '>= 3.38')
sodium = dependency('libsodium')
libsystemd = dependency('libsystemd')
nats = dependency('libnats', version: '>= 3.4', include_type: 'system')
jansson = dependency('jansson', version: '>= 2.13')
expat = dependency('expat')
archive = dependency('libarchive')
zlib = dependency('zlib')
csv = cc.find_library('csv', has_headers: 'csv.h')
llvm = get_option('llvm')
libclang = declare_dependency(
  dependencies: cc.find_library('clang', dirs: llvm / 'lib'),
  include_directories: include_directories(llvm / 'include', is_system: true),
)
openblas = dependency('openblas', include_type: 'system')
gmp = dependency('gmp')
libm = cc.find_library('m')

# Installed programs find each other by paths relative to their own folder.
bindir = get_option('prefix') / get_option('bindir')
helperdir = get_option('prefix') / get_option('libexecdir') / 'vsel'
datadir = get_option('prefix') / get_option('datadir') / 'vsel'
relative = [find_program('realpath'), '-ms', '--relative-to', bindir]
build_config = configuration_data()
build_config.set_quoted('VSEL_VERSION', meson.project_version())
build_config.set_quoted('VSEL_BINDIR', bindir)
build_config.set_quoted('VSEL_BIN_TO_LIBEXEC',
  run_command(relative, helperdir, check: true).stdout().strip())
build_config.set_quoted('VSEL_BIN_TO_DATA',
  run_command(relative, datadir, check: true).stdout().strip())
build_config.set_quoted('VSEL_LLVM_LIBDIR', llvm / 'lib')
configure_file(output: 'build_config.h', configuration: build_config)

protoc = [find_program('protoc-c'), '--c_out=@OUTDIR@', '-I@CURRENT_SOURCE_DIR@', '@INPUT@']
includes = include_directories('.', 'daemon')

subdir('migrations')
subdir('config')
subdir('proto')
subdir('daemon')
subdir('client')
subdir('systemd')
subdir('man')
subdir('completion')

# Loading libraries is a tenth of what a trivial query costs.
static_starts = get_option('static_starts') and get_option('b_sanitize') == 'none'
smt_libraries = []
foreach name : static_starts ? ['glib-2.0', 'libprotobuf-c'] : []
  smt_libraries += dependency(name, static: true, include_type: 'system')
endforeach

# Defined here, so that they lie side by side at the top of the build folder.
executable('vseld', vseld_sources, c_args: strict, dependencies: server, install: true)
executable('vselctl', ctl_main, c_args: strict, dependencies: ctl, install: true)
executable('vsel-smt', smt_main, smt_flags, c_args: strict,
  dependencies: smt_libraries + [channel], install: true)
executable('vsel-train', train_sources, c_args: strict, dependencies: [train, wire],
  install: true, install_dir: helperdir)
executable('vsel-extract', extract_sources, c_args: strict, dependencies: extract,
  install: true, install_dir: helperdir, install_rpath: llvm.startswith('/usr/lib/llvm-') ? '' : llvm / 'lib')
executable('vsel-unpack', unpack_sources, c_args: strict, dependencies: [archive, zlib],
  install: true, install_dir: helperdir)
executable('vsel-supervise', supervise_sources, c_args: strict, include_directories: includes,
  link_args: static_starts ? '-static-pie' : [], install: true, install_dir: helperdir)

# vsel runs users' programs only on x86-64, and for 32 bits only if the compiler has its headers.
install_data('daemon/c/execute/vsel-execute', install_dir: helperdir, install_mode: 'rwxr-xr-x')
import('fs').copyfile('daemon/c/execute/vsel-execute')
foreach bits : host_machine.cpu_family() == 'x86_64' ? ['64', '32'] : []
  if cc.check_header('stdio.h', args: '-m' + bits)
    static_library('vsel-execute' + bits, runtime_sources, name_prefix: '',
      c_args: runtime_args + ['-m' + bits],
      include_directories: includes, implicit_include_directories: false,
      override_options: ['b_sanitize=none', 'b_lto=false'], install: true, install_dir: helperdir)
  endif
endforeach

foreach script : ['client/vsel-fleet', 'client/vsel-get-solvers']
  install_data(script, install_dir: get_option('bindir'), install_mode: 'rwxr-xr-x')
  import('fs').copyfile(script)
endforeach

# The manual keeps the layout that it has here, so that its relative links work.
docdir = get_option('datadir') / 'doc/vsel'
install_data('README.md', 'CHANGELOG.md', install_dir: docdir, install_tag: 'doc')
foreach folder : ['docs', 'examples']
  install_subdir(folder, install_dir: docdir, exclude_directories: '__pycache__', install_tag: 'doc')
endforeach

install_data('integration/vsel_benchexec/vsel.py', install_dir: datadir / 'vsel_benchexec')

if get_option('tests')
  subdir('tests')
endif
