model_generated = custom_target(input: 'model.proto', output: ['model.pb-c.c', 'model.pb-c.h'],
  command: protoc)
