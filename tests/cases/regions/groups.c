// An OpenCL program with a kernel whose work-group size is open, and three whose size is not.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

enum { side = 256 };

static const char* source =
    "typedef float real;\n"
    "kernel void scale(global real* out, global const real* in, int n, real by) {\n"
    "    const int i = get_global_id(0), j = get_global_id(1);\n"
    "    out[i * n + j] = by * in[j * n + i] + OFFSET; }\n"
    "kernel void marks(global real* out) { out[get_global_id(0)] += 0 * get_local_id(0); }\n"
    "kernel void stated(global real* out) { out[get_global_id(0)] += 1; }\n";

int main(void) {
    static float data[side * side];
    for (int i = 0; i < side * side; ++i) data[i] = i % 97;
    cl_platform_id platform;
    cl_device_id device;
    clGetPlatformIDs(1, &platform, NULL);
    clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, "-D OFFSET=3", NULL, NULL) != 0) return 1;
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof data, data, NULL);
    cl_kernel scale = clCreateKernel(program, "scale", NULL);
    cl_kernel marks = clCreateKernel(program, "marks", NULL);
    cl_kernel stated = clCreateKernel(program, "stated", NULL);
    const int n = side;
    const float by = 0.1f;
    clSetKernelArg(scale, 0, sizeof out, &out);
    clSetKernelArg(scale, 1, sizeof in, &in);
    clSetKernelArg(scale, 2, sizeof n, &n);
    clSetKernelArg(scale, 3, sizeof by, &by);
    clSetKernelArg(marks, 0, sizeof out, &out);
    clSetKernelArg(stated, 0, sizeof out, &out);
    const size_t square[] = {side, side}, all = side * side, group = 4;
    for (int step = 0; step < 600; ++step) {
        clEnqueueNDRangeKernel(queue, scale, 2, NULL, square, NULL, 0, NULL, NULL);
        clEnqueueNDRangeKernel(queue, marks, 1, NULL, &all, NULL, 0, NULL, NULL);
        clEnqueueNDRangeKernel(queue, stated, 1, NULL, &all, &group, 0, NULL, NULL);
    }
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof data, data, 0, NULL, NULL);
    double sum = 0;
    for (int i = 0; i < side * side; ++i) sum += data[i] * (i % 5);
    printf("sum %.3f\n", sum);
}
