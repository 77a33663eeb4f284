foreach header : ['assert.h', 'stdatomic.h']
  import('fs').copyfile(header, install: true, install_dir: datadir / 'include')
endforeach
